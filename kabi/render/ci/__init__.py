"""The results of `check` and `diff` for a CI service: SARIF, and GitHub's annotations and job summary."""
