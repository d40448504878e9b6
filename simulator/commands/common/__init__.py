"""What commands share: options, set-ups, experiments that can be stored and resumed, and results."""
