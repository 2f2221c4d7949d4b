from solution import count_vowels

assert count_vowels("sky") == 0
assert count_vowels("banana") == 3
assert count_vowels("Apple") == 2
