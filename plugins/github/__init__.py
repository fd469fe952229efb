"""GitHub's API, for the `github` source and the `github_ci` check."""
