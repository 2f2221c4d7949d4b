def mean(marks):
    return sum(marks) / len(marks)
