package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one simple command.
type Command struct {
	// Words has the program and its arguments, without quotes, leading assignments or redirections.
	// Any expansion of a variable is spelt ${name}, and any other expansion is OwnFolder or Unknown.
	Words []string
	// Starts has the offset of each word.
	Starts []int
	// Input is the text of its here-document or here-string, and InputFile the file after a <.
	Input, InputFile string
	// Output is nil unless a pipe or a substitution takes what it prints.
	Output *Output
	// Function names the function that it is in, if any.
	Function string
	Scope    *Scope
}

// Output is a pipe or a substitution.
type Output struct {
	// Writer is the simple command right before the | or right after the $(, or nil. Others may print to it too.
	Writer *Command
	// Reader is the first command after the pipe, or nil.
	Reader *Command
	// Use is the place of the substitution, or nil for a pipe.
	Use *Use
}

// Use is the place of an expansion.
type Use struct {
	// Command is the command of which it is an argument, or nil.
	Command *Command
	// After is the word or the operator of a test before it, such as -z.
	After string
	// Variable is the variable to which it is assigned, or "".
	Variable string
}

// Scope is a subshell or the body of a function. The script's own scope is nil.
type Scope struct{ Parent *Scope }

// setting is what surrounds a node.
type setting struct {
	output   *Output
	writer   *syntax.Stmt // the statement that is the output's Writer
	function string
	scope    *Scope
	use      Use
}

func (s setting) nested() setting {
	s.scope = &Scope{Parent: s.scope}
	return s
}

func (s setting) usedAs(use Use) setting {
	s.use = use
	return s
}

func scriptOf(source string, file *syntax.File) Script {
	script := Script{Text: withoutComments(source, file), Uses: map[string][]Use{}, Values: map[string][]string{}}
	script.walk(file, setting{})
	return script
}

func (s *Script) walk(root syntax.Node, in setting) {
	syntax.Walk(root, func(node syntax.Node) bool { return !s.add(node, in) })
}

// add records a node, and reports whether it has dealt with the node's children too.
func (s *Script) add(node syntax.Node, in setting) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		return s.addCommand(node, in)
	case *syntax.BinaryCmd:
		return s.addPipe(node, in)
	case *syntax.Subshell:
		s.walkAll(node.Stmts, in.nested())
		return true
	case *syntax.CmdSubst:
		s.addSubstitution(node.Stmts, firstOf(node.Stmts), in)
		return true
	case *syntax.ProcSubst:
		s.addSubstitution(node.Stmts, nil, in)
		return true
	case *syntax.FuncDecl:
		body := setting{scope: in.scope}.nested()
		if node.Name != nil {
			body.function = node.Name.Value
		}
		s.walk(node.Body, body)
		return true
	case *syntax.Assign:
		return s.addAssignment(node, in)
	case *syntax.UnaryTest:
		s.walk(node.X, in.usedAs(Use{After: node.Op.String()}))
		return true
	case *syntax.WordIter:
		s.addValues(node.Name.Value, node.Items...)
	case *syntax.ParamExp:
		s.addUse(node, in)
	}
	return false
}

var defaulting = []syntax.ParExpOperator{
	syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
}

func (s *Script) addUse(variable *syntax.ParamExp, in setting) {
	if variable.Param == nil {
		return
	}
	name := variable.Param.Value
	s.Uses[name] = append(s.Uses[name], in.use)
	if variable.Exp != nil && slices.Contains(defaulting, variable.Exp.Op) {
		s.addValues(name, variable.Exp.Word)
	}
}

func (s *Script) addValues(name string, words ...*syntax.Word) {
	for _, word := range words {
		if word != nil {
			s.Values[name] = append(s.Values[name], valueOf(word))
		}
	}
}

func (s *Script) walkAll(statements []*syntax.Stmt, in setting) {
	for _, statement := range statements {
		s.walk(statement, in)
	}
}

func (s *Script) addCommand(statement *syntax.Stmt, in setting) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	c := &Command{Output: in.output, Function: in.function, Scope: in.scope}
	s.Commands = append(s.Commands, c)
	if statement == in.writer {
		c.Output.Writer = c
	}
	for _, assignment := range call.Assigns {
		s.walk(assignment, in)
	}
	previous := ""
	for _, word := range call.Args {
		s.walk(word, in.usedAs(Use{Command: c, After: previous}))
		previous = valueOf(word)
		c.Words = append(c.Words, previous)
		c.Starts = append(c.Starts, int(word.Pos().Offset()))
	}
	for _, redirect := range statement.Redirs {
		s.walk(redirect, in.usedAs(Use{Command: c}))
		c.takeInput(redirect)
	}
	return true
}

func (c *Command) takeInput(redirect *syntax.Redirect) {
	switch {
	case redirect.Hdoc != nil:
		c.Input = documentOf(redirect)
	case redirect.Op == syntax.WordHdoc:
		c.Input = valueOf(redirect.Word)
	case redirect.Op == syntax.RdrIn:
		c.InputFile = valueOf(redirect.Word)
	}
}

func (s *Script) addPipe(pair *syntax.BinaryCmd, in setting) bool {
	if !isPipe(pair) {
		return false
	}
	left := in.nested()
	left.output = &Output{}
	left.writer = pair.X
	if earlier, ok := pair.X.Cmd.(*syntax.BinaryCmd); ok {
		left.writer = earlier.Y
	}
	s.walk(pair.X, left)
	first := len(s.Commands)
	s.walk(pair.Y, in.nested())
	if first < len(s.Commands) {
		left.output.Reader = s.Commands[first]
	}
	return true
}

func isPipe(pair *syntax.BinaryCmd) bool { return pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll }

func (s *Script) addSubstitution(statements []*syntax.Stmt, writer *syntax.Stmt, in setting) {
	inner := in.nested().usedAs(Use{})
	inner.output = &Output{Use: &in.use}
	inner.writer = writer
	s.walkAll(statements, inner)
}

// firstOf returns the statement that a list starts with, looking into && and ||.
func firstOf(statements []*syntax.Stmt) *syntax.Stmt {
	if len(statements) == 0 {
		return nil
	}
	if pair, ok := statements[0].Cmd.(*syntax.BinaryCmd); ok && !isPipe(pair) {
		return firstOf([]*syntax.Stmt{pair.X})
	}
	return statements[0]
}

func (s *Script) addAssignment(assignment *syntax.Assign, in setting) bool {
	if assignment.Name == nil || assignment.Index != nil {
		return false
	}
	in = in.usedAs(Use{Variable: assignment.Name.Value})
	if assignment.Value != nil {
		s.addValues(assignment.Name.Value, assignment.Value)
		s.walk(assignment.Value, in)
	}
	if assignment.Array != nil {
		for _, element := range assignment.Array.Elems {
			s.addValues(assignment.Name.Value, element.Value)
		}
		s.walk(assignment.Array, in)
	}
	return true
}
