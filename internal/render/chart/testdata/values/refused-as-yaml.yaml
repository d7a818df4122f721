image: {repository: "a: b"}
