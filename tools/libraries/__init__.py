"""Named libraries, and the index that they share with the other files of the user's."""
