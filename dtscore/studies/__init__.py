"""What serves one notebook: its design, figures and sentences."""
