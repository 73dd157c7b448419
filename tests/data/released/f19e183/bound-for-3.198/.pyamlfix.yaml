pulumi: "3.198"
ignore: [guessed-type]
