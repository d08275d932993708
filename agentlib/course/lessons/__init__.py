"""Each lesson's checks: `EXERCISES`, and in lessons 03 to 09 the `CASES` for its loop."""
