"""What a CI job asks to have reviewed: the GitHub Action, and a GitLab pipeline."""
