def count_vowels(word):
    found = 0
    for c in word:
        if c in "aeiou":
            found += 1
    return found
