"""The methods that Nakano and Chakraborty compare with (section 4)."""
