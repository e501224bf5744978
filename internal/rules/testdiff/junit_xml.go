package testdiff

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	longestXMLValue = 2048
	longestXMLName  = 256
	mostAttributes  = 100
	xmlSpace        = " \t\r\n"
)

// xmlTokens keeps only the start of each text and attribute, where encoding/xml would hold all of it in memory.
// It also takes the control characters and broken UTF-8 that tests print into reports.
type xmlTokens struct {
	in    *bufio.Reader
	empty *xml.EndElement // is owed for a tag that closed itself
}

// newXMLDecoder returns a decoder whose memory does not grow with the length of any text.
func newXMLDecoder(r io.Reader) *xml.Decoder {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	return xml.NewTokenDecoder(&xmlTokens{in: bufio.NewReaderSize(decoded, 64<<10)})
}

// Token gives no token with an error, as the decoder would then overlook the error.
func (x *xmlTokens) Token() (xml.Token, error) {
	token, err := x.next()
	if err != nil {
		return nil, err
	}
	return token, nil
}

func (x *xmlTokens) next() (xml.Token, error) {
	if end := x.empty; end != nil {
		x.empty = nil
		return *end, nil
	}
	if _, err := x.in.Peek(1); err != nil {
		return nil, err
	}
	switch {
	case !x.takes("<"):
		content, err := x.until("<")
		if errors.Is(err, io.EOF) {
			err = nil // the next call tells of it
		}
		return xml.CharData(html.UnescapeString(content)), err
	case x.takes("![CDATA["):
		content, err := x.through("]]>")
		return xml.CharData(content), err
	case x.takes("!--"):
		return x.ignore("-->")
	case x.takes("?"), x.takes("!"):
		return x.ignore(">")
	case x.takes("/"):
		end := xml.EndElement{Name: x.name()}
		_, err := x.through(">")
		return end, err
	}
	return x.startTag()
}

func (x *xmlTokens) ignore(end string) (xml.Token, error) {
	_, err := x.through(end)
	return xml.Comment(nil), err
}

func (x *xmlTokens) startTag() (xml.Token, error) {
	tag := xml.StartElement{Name: x.name()}
	for tag.Name.Local != "" && len(tag.Attr) <= mostAttributes {
		if x.takes("/>") {
			x.empty = new(tag.End())
			return tag, nil
		}
		if x.takes(">") {
			return tag, nil
		}
		attribute, ok := x.attribute()
		if !ok {
			break
		}
		tag.Attr = append(tag.Attr, attribute)
	}
	return nil, fmt.Errorf("the tag <%s is broken or cut off", tag.Name.Local)
}

func (x *xmlTokens) attribute() (attribute xml.Attr, ok bool) {
	attribute.Name = x.name()
	if !x.takes("=") {
		return attribute, false
	}
	x.skipSpace()
	quote, _ := x.in.ReadByte() // at the end it is 0
	if quote != '"' && quote != '\'' {
		return attribute, false
	}
	value, err := x.through(string(rune(quote)))
	attribute.Value = strings.ToValidUTF8(html.UnescapeString(value), "\uFFFD")
	x.skipSpace()
	return attribute, err == nil
}

// name reads a name and the space after it, and drops the prefix of a namespace.
func (x *xmlTokens) name() xml.Name {
	ahead, _ := x.in.Peek(longestXMLName) // an error comes again with the next read
	length := max(0, bytes.IndexAny(ahead, xmlSpace+"=/<>"))
	name := string(ahead[bytes.IndexByte(ahead[:length], ':')+1 : length])
	x.drop(length)
	x.skipSpace()
	return xml.Name{Local: name}
}

func (x *xmlTokens) skipSpace() {
	for {
		ahead, err := x.in.Peek(1)
		if err != nil || strings.IndexByte(xmlSpace, ahead[0]) < 0 {
			return
		}
		x.drop(1)
	}
}

func (x *xmlTokens) takes(prefix string) bool {
	ahead, _ := x.in.Peek(len(prefix)) // an error comes again with the next read
	if string(ahead) != prefix {
		return false
	}
	x.drop(len(prefix))
	return true
}

// drop passes over bytes that were peeked at, which cannot fail.
func (x *xmlTokens) drop(n int) { _, _ = x.in.Discard(n) }

// until reads up to end, and returns the start of what it read.
func (x *xmlTokens) until(end string) (string, error) {
	var kept []byte
	for {
		ahead, err := x.in.Peek(max(len(end), x.in.Buffered()))
		if err != nil {
			return string(kept), err
		}
		length := bytes.Index(ahead, []byte(end))
		isFound := length >= 0
		if !isFound {
			length = len(ahead) - len(end) + 1
		}
		kept = append(kept, ahead[:min(length, longestXMLValue-len(kept))]...)
		x.drop(length)
		if isFound {
			return string(kept), nil
		}
	}
}

// through is until for an end that has to come, and reads that too.
func (x *xmlTokens) through(end string) (string, error) {
	content, err := x.until(end)
	if errors.Is(err, io.EOF) {
		return "", io.ErrUnexpectedEOF
	}
	x.takes(end)
	return content, err
}
