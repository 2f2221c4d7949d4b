from solution import factorial

assert factorial(0) == 1
assert factorial(3) == 6
assert factorial(5) == 120
