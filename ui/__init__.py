"""What people see. Only this layer prints."""
