"""Ha and Nehm: which machine scores a person should check. Notebooks 6 and 7."""
