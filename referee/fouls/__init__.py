"""One function for each foul. They read the table and change nothing."""
