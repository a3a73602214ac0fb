"""One hand as it is played: the table, its players, and the incidents found so far."""
