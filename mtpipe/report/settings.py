"""What mt-report and a build share."""

EXPLAINED = 3000  # lines, from the first
