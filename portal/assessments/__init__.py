"""Human judging: rounds, units and judgments."""
