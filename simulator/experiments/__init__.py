"""What commands share: options, the checked set-up, playing with or without a folder, trials and study files."""
