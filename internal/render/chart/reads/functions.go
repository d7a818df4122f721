package reads

// deepestDict keeps dicts that are built from each other from doubling.
const deepestDict = 4

// call returns what a function may give. One that is not named here may use all of its arguments.
func (w *walker) call(function string, arguments []operand) operand {
	last := len(arguments) - 1
	if last < 0 {
		return operand{}
	}
	switch function {
	case "not", "empty", "eq", "ne", "kindIs", "kindOf", "typeIs", "typeOf", "typeIsLike":
		return operand{}
	case "default", "coalesce", "and", "or", "ternary", "required", "deepCopy", "mustDeepCopy", "omit", "pick", "unset":
		return either(arguments...)
	case "index", "get":
		return w.lookUp(arguments[0], arguments[1:])
	case "hasKey":
		w.lookUp(arguments[0], arguments[1:])
		return operand{}
	case "dig":
		if last >= 2 {
			return either(w.lookUp(arguments[last], arguments[:last-1]), arguments[last-1])
		}
	case "pluck":
		return w.lookUp(either(arguments[1:]...), arguments[:1])
	case "first", "mustFirst": // as after pluck, whose list is not told from its items
		return either(arguments[0], arguments[0].anyEntry())
	case "set":
		either(arguments[1:]...).takeWhole()
		return arguments[0]
	case "dict":
		return dictOf(arguments)
	case "include":
		w.include(arguments[0], arguments[last])
		return operand{}
	case "tpl": // the text names what it reads of the usual context
		arguments[0].takeWhole()
		for name, entry := range arguments[last].entries {
			if name != "Values" {
				entry.takeWhole()
			}
		}
		operand{keys: arguments[last].keys}.takeWhole()
		return operand{}
	}
	for _, argument := range arguments {
		argument.takeWhole()
	}
	return operand{}
}

func (w *walker) lookUp(o operand, path []operand) operand {
	for _, step := range path {
		if step.literal != nil {
			o = w.field(o, *step.literal)
		} else {
			o = o.anyEntry()
		}
	}
	return o
}

func dictOf(arguments []operand) operand {
	dict := operand{entries: map[string]operand{}}
	for i := 0; i+1 < len(arguments); i += 2 {
		if name, value := arguments[i].literal, arguments[i+1]; name != nil && value.depth() < deepestDict {
			value.literal = nil // calls that differ only in one are followed once
			dict.entries[*name] = value
		} else {
			value.takeWhole()
		}
	}
	return dict
}

func (o operand) depth() (depth int) {
	for _, entry := range o.entries {
		depth = max(depth, 1+entry.depth())
	}
	return depth
}
