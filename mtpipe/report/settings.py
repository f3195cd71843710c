"""What mt-report and a build share."""

EXPLAINED = 3000  # lines, from the first
RIVALS = 4  # options shown beside the chosen one, unless more outscore it
