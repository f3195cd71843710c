"""What mt-make does round the rules: checking settings and inputs, and running make."""
