"""Made-up desks, each with the questions that its people would type."""
