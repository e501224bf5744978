package union

import "strings"

const byteOrderMark = "\ufeff"

// versions is the lines of the three texts, without their endings.
type versions struct{ base, ours, theirs []string }

// form is what a text has beside its lines. Each part is joined by itself, so none makes two lines differ.
type form struct{ hasMark, isCRLF, endsOpen bool }

// cut returns the lines of the texts, and the form of their join.
func cut(base, ours, theirs string) (versions, form) {
	// Where one text has both endings, the carriage returns stay with their lines.
	keepsReturns := hasBothEndings(base) || hasBothEndings(ours) || hasBothEndings(theirs)
	baseLines, was := read(base, form{}, keepsReturns)
	ourLines, our := read(ours, was, keepsReturns)
	theirLines, their := read(theirs, was, keepsReturns)
	return versions{baseLines, ourLines, theirLines}, form{
		hasMark:  changed(was.hasMark, our.hasMark, their.hasMark),
		isCRLF:   changed(was.isCRLF, our.isCRLF, their.isCRLF),
		endsOpen: changed(was.endsOpen, our.endsOpen, their.endsOpen),
	}
}

// changed returns the value of the side that has changed it, if any has.
func changed(base, ours, theirs bool) bool {
	if ours != base {
		return ours
	}
	return theirs
}

func hasBothEndings(content string) bool {
	returns := strings.Count(content, "\r\n")
	return returns > 0 && returns < strings.Count(content, "\n")
}

// read returns a text's lines and form. What the text is too short to show is as in was.
func read(content string, was form, keepsReturns bool) ([]string, form) {
	if content == "" {
		return nil, was
	}
	is := was
	content, is.hasMark = strings.CutPrefix(content, byteOrderMark)
	if content == "" {
		return nil, is
	}
	if !keepsReturns && strings.Contains(content, "\n") {
		is.isCRLF = strings.Contains(content, "\r\n")
		content = strings.ReplaceAll(content, "\r\n", "\n")
	}
	is.endsOpen = !strings.HasSuffix(content, "\n")
	return strings.Split(strings.TrimSuffix(content, "\n"), "\n"), is
}

func (f form) write(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	ending := "\n"
	if f.isCRLF {
		ending = "\r\n"
	}
	content := strings.Join(lines, ending)
	if !f.endsOpen {
		content += ending
	}
	if f.hasMark {
		return byteOrderMark + content
	}
	return content
}
