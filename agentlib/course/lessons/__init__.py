"""Each lesson's exercise checks, hints and quiz: `EXERCISES` and `QUIZ` in lesson_NN.py."""
