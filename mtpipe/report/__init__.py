"""What a build did, how its translations compare, and why they came out as they did."""
