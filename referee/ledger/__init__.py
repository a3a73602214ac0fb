"""Points and chips: what each hand pays, and how a game goes from hand to hand."""
