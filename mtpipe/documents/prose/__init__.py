"""Documents of running text, whose markup lies inside paragraphs: pages and subtitles."""
