from solution import mean

assert mean([4]) == 4
assert mean([1, 2]) == 1.5
assert mean([2, 4, 9]) == 5
