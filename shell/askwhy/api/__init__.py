"""What programs call: knowledge bases, sessions, decisions and consultations."""
