import type { MistakeKind } from "./mistakes.ts";

/** What is said about one sort of mistake. `{at}` stands for the place, such as "line 4". None of it gives a fix. */
export interface MistakeLesson {
  /** Completes "Work out ...". */
  aim: string;
  /** The tutor's question. `answer` is the right reply to it, and `why` the reason. */
  ask: string;
  answer: string;
  why: string;
  /** Completes "Believes that ...", and is what an incorrect student says. */
  belief: string;
  /** What the tutor says to that belief. */
  hint: string;
  /** Something that the student may ask, and the tutor's answer. */
  query: [string, string];
}

export const LESSONS: Record<MistakeKind, MistakeLesson> = {
  syntax: {
    aim: "what Python can't read at {at}",
    ask: "Reading {at} one symbol at a time, what is there that Python can't make sense of?",
    answer: "the statement at {at} isn't written in the form that Python needs",
    why: "Python reads the whole file before it runs any of it, so one malformed line stops every test",
    belief: "Python can tell what a line means even if it isn't written exactly right",
    hint: "Python doesn't guess: it stops at the first thing that it can't read.",
    query: [
      "Does any of my program run when there is a syntax error?",
      "None of it runs: Python reads the whole file first.",
    ],
  },
  indentation: {
    aim: "which block {at} belongs to, and when it therefore runs",
    ask: "Going by its indentation, when does {at} run?",
    answer: "{at} sits in the wrong block, so it doesn't run at the moment that I meant",
    why: "indentation is what decides which block a statement belongs to",
    belief: "only the order of the lines matters, not how far they are indented",
    hint: "In Python the spaces in front of a line are part of its meaning.",
    query: [
      "How does Python know where a block ends?",
      "A block ends at the first line that is indented less than its body.",
    ],
  },
  missing: {
    aim: "what the task needs around {at} that no statement does",
    ask: "If you do the task by hand, what do you do around {at} that your program doesn't?",
    answer: "a step is missing around {at}: I do it by hand, but no line of mine does it",
    why: "Python only does what is written, so the program carries on as if that step weren't needed",
    belief: "the program already has every step, and Python takes care of the rest",
    hint: "Python does nothing that isn't written down, so match each thing that you do by hand to a line.",
    query: [
      "Can a program be wrong even if every line in it is right?",
      "It can: a program also goes wrong through what it leaves out.",
    ],
  },
  extra: {
    aim: "what {at} does, and whether the task calls for it",
    ask: "Which part of the task is {at} there to do?",
    answer: "the task doesn't call for what {at} does, and it gets in the way",
    why: "the statement still takes effect, and it changes what happens after it",
    belief: "a statement that isn't needed can't do any harm",
    hint: "Every statement that runs has an effect, whether it was needed or not.",
    query: [
      "Does Python skip statements that aren't needed?",
      "It doesn't: every statement that it reaches is carried out.",
    ],
  },
  printing: {
    aim: "what the caller gets back from {at}",
    ask: "After {at} has run, what value does the caller of your function get?",
    answer: "{at} only shows the value on the screen, and the caller doesn't get it",
    why: "showing a value and handing it back are two different things",
    belief: "showing a value on the screen also gives it to the caller",
    hint: "The test never looks at the screen. It looks at the value of the call.",
    query: ["Do the tests look at what my function shows on the screen?", "These look only at the value of the call."],
  },
  order: {
    aim: "how the order of things at {at} decides the result",
    ask: "What role does each part at {at} play, given the order that it comes in?",
    answer: "the right pieces are there at {at}, but they come in the wrong order",
    why: "Python goes by position, so each piece ends up doing another one's job",
    belief: "the order doesn't matter as long as all the pieces are there",
    hint: "Python goes by where things stand, not by what you meant them for.",
    query: [
      "Does Python go by what I name things or by where I put them?",
      "By where you put them. A name is only a label for the reader.",
    ],
  },
  sequence: {
    aim: "when {at} runs in relation to the statements around it",
    ask: "When does {at} run in relation to the statements around it?",
    answer: "the statements around {at} run in a different order from my steps by hand",
    why: "each statement sees the values as they are at that moment, so it matters what has already run",
    belief: "the order doesn't matter as long as all the statements are there",
    hint: "Number the statements in the order that they run, and do the same for your steps by hand.",
    query: [
      "Does a variable remember its old value after I assign to it?",
      "It doesn't: from then on it holds only the new one.",
    ],
  },
  discarded: {
    aim: "what becomes of the value that {at} works out",
    ask: "What becomes of the value that {at} works out?",
    answer: "{at} works a value out, and then nothing is done with it",
    why: "working a value out changes nothing by itself, so it is simply thrown away",
    belief: "once a value has been worked out, Python keeps it for me",
    hint: "Look for the place where that value could be found one line later.",
    query: ["Can I write an expression on a line all by itself?", "You can: Python works it out and moves on."],
  },
  type: {
    aim: "what type of value {at} produces, and what type is needed",
    ask: "What type of value does {at} work with?",
    answer: "the value at {at} isn't of the type that is needed",
    why: "values of different types can look alike and still behave differently",
    belief: "Python converts between types by itself when it needs to",
    hint: "Values that look the same when printed can be of different types.",
    query: ["How can I tell what type a value has?", "Give it to `type`, and print what comes back."],
  },
  branch: {
    aim: "when the test at {at} is looked at, given the branches before it",
    ask: "When does Python get to look at the test on {at}?",
    answer: "whether {at} gets looked at doesn't depend on the branch before it in the way that I meant",
    why: "in one chain of branches only the first that holds is run, while separate ones are each tried",
    belief: "it makes no difference how the branches are joined",
    hint: "Try an input for which this test and the one before it both hold.",
    query: [
      "Can two conditions be true for the same input?",
      "They can, and then it matters which of them Python gets to.",
    ],
  },
  equality: {
    aim: "what the comparison at {at} does when its two sides are equal",
    ask: "What does the comparison at {at} do when its two sides are equal?",
    answer: "when the two sides are equal, the comparison at {at} goes the wrong way",
    why: "the value exactly on the boundary gets treated like those on the other side of it",
    belief: "it makes no difference how a comparison treats two equal values",
    hint: "Try a value that lies exactly on the boundary.",
    query: [
      "What is a boundary case?",
      "It is a value right at the edge, where the behaviour changes from one thing to another.",
    ],
  },
  offByOne: {
    aim: "how the number at {at} compares with the one that the task needs",
    ask: "How does the number that {at} works out compare with the one that you would use by hand?",
    answer: "the number worked out at {at} is off by one",
    why: "being one out at the edge means that a step too many or too few gets counted",
    belief: "the first and last values take care of themselves",
    hint: "Write down the very first and the very last value, and check both.",
    query: [
      "Why do people say to check the first and last values?",
      "Because a count that is right in the middle can still be wrong at its ends.",
    ],
  },
  constant: {
    aim: "whether the fixed value at {at} suits the task",
    ask: "How well does the fixed value at {at} suit this test?",
    answer: "the fixed value that I wrote at {at} doesn't suit the task",
    why: "whatever depends on that value inherits the mistake",
    belief: "the usual value works there, whatever the task is",
    hint: "Try the smallest input that you can think of, where that value matters most.",
    query: [
      "How do I tell whether a fixed value is the right one?",
      "Work a very small input by hand, and see which value you rely on.",
    ],
  },
  operator: {
    aim: "what the operator at {at} really does with its values",
    ask: "What does the operator at {at} do with its values?",
    answer: "the operator at {at} does a different calculation from the one that the task needs",
    why: "operators that look alike can give different results from the same values",
    belief: "that operator does just what I would do on paper",
    hint: "Work that one operation out on paper, then the way that Python does it.",
    query: [
      "Can I try an operator by itself to see what it does?",
      "Yes: type it at the Python prompt with two small values.",
    ],
  },
  condition: {
    aim: "for which values the condition at {at} holds, and for which it should",
    ask: "When does the condition at {at} give the wrong answer?",
    answer: "the condition at {at} isn't the check that the task needs for this input",
    why: "the condition decides which statements run, so this input doesn't take the path that it should",
    belief: "the condition covers every case that can come up",
    hint: "Say the condition aloud in words, then hold it against this input.",
    query: [
      "What happens when a condition is false?",
      "Python skips the block under it and goes on with what follows.",
    ],
  },
  call: {
    aim: "what the call at {at} really does",
    ask: "How does the call at {at} differ from what you wanted?",
    answer: "the function that I call at {at} does something other than what I wanted",
    why: "I chose it for how its name sounds, not for what it does with these values",
    belief: "the function that is called there does what its name suggests",
    hint: "Try that call by itself on a small value before you trust its name.",
    query: [
      "How can I find out what a function does?",
      "Give its name to `help` at the Python prompt, or try it on a small value.",
    ],
  },
  name: {
    aim: "what each name at {at} holds, and which value the task needs there",
    ask: "Which name at {at} doesn't belong there?",
    answer: "one of the names at {at} doesn't stand for the value that I meant",
    why: "Python uses whatever that name holds at that moment, not what I had in mind",
    belief: "the names on that line all hold what the line needs",
    hint: "Say in words what each name holds at that moment.",
    query: [
      "How can I see what a variable holds while the program runs?",
      "Print it just before the line that you are curious about.",
    ],
  },
  expression: {
    aim: "what {at} really does, and how that differs from what the task needs",
    ask: "How does {at} differ from what you would do by hand?",
    answer: "{at} doesn't do what the task needs",
    why: "the rest of the program relies on that line, so the difference carries through to the result",
    belief: "that line says exactly what the task says",
    hint: "Put that line into words, and hold the words against the task.",
    query: [
      "How do I work out a line that does several things?",
      "Start with the innermost part, write down its value, and work outwards.",
    ],
  },
  rewrite: {
    aim: "where the program's steps up to {at} part from solving the task by hand",
    ask: "How do your program's steps up to {at} compare with the way that you would solve this test by hand?",
    answer: "the steps that lead to {at} aren't the ones that I follow by hand, so the approach has to change",
    why: "the program follows its own steps faithfully, and they don't add up to what the task asks",
    belief: "the approach is right, and only some small detail is off",
    hint: "Write down the steps that you take by hand, and look for each of them in your program.",
    query: [
      "Is it all right to change a lot of my program?",
      "It is. Once you know the steps by hand, rewriting is often quicker than patching.",
    ],
  },
};
