"""The study of Holden and Niranjan on the vowel data."""
