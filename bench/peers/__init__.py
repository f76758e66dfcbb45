"""The programs that millrace is timed beside."""
