def mean(marks):
    total = 0
    for mark in marks:
        total = mark
    return total / len(marks)
