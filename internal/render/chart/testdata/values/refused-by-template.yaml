image: {repository: ""}
