"""What happens to a finding: anchoring, merging, matching, suppression and fixes."""
