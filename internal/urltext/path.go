package urltext

import (
	"bytes"
	"strings"
)

// isDrive reports whether a segment is a drive of Windows, as in file:///C:/.
func isDrive(segment string) bool {
	return len(segment) == 2 && isLetter(segment[0]) && (segment[1] == ':' || segment[1] == '|')
}

// driveOf returns the start of a file's path that no .. removes.
func (u *URL) driveOf(path string) string {
	if u.isFile() && len(path) >= 3 && isDrive(path[1:3]) && (len(path) == 3 || path[3] == '/') {
		return path[:3]
	}
	return ""
}

// directory returns the part of u's path to which a relative path is added.
func (u *URL) directory(relative string, rooted bool) string {
	drive := u.driveOf(u.Path)
	switch first, _ := cutBefore(relative, u.slashes()); {
	case u.isFile() && isDrive(first):
		return ""
	case rooted || drive == u.Path:
		return drive
	}
	u.meter.Scan(len(u.Path))
	return u.Path[:strings.LastIndexByte(u.Path, '/')]
}

// readPath sets a whole path, whose first slash may be left out.
func (u *URL) readPath(text string) {
	if u.Path = ""; text != "" || u.isSpecial() || !u.hasHost {
		text, _ = u.cutSlash(text)
		u.Path = u.resolve("", text)
	}
}

// resolve adds the segments of a relative path to a directory.
func (u *URL) resolve(directory, relative string) string {
	relative = u.encode(relative, &pathSet)
	size := len(directory) + len(relative) + 1
	u.meter.Alloc(2 * size)
	u.meter.Scan(size)
	path := append(make([]byte, 0, size), directory...)
	for more := true; more; {
		u.meter.Work(2)
		var segment string
		segment, relative = cutBefore(relative, u.slashes())
		relative, more = u.cutSlash(relative)
		dots := countDots(segment)
		if dots == 2 && len(path) > 0 && (len(path) != 3 || u.driveOf(string(path)) == "") {
			path = path[:bytes.LastIndexByte(path, '/')]
		}
		switch {
		case dots == 0 && u.isFile() && len(path) == 0 && isDrive(segment):
			path = append(path, '/', segment[0], ':')
		case dots == 0:
			path = append(append(path, '/'), segment...)
		case !more:
			path = append(path, '/')
		}
	}
	return string(path)
}

// countDots returns 1 for the segment ".", 2 for "..", and 0 for any other.
func countDots(segment string) (dots int) {
	for ; segment != "" && dots < 2; dots++ {
		switch {
		case segment[0] == '.':
			segment = segment[1:]
		case strings.HasPrefix(segment, "%2e") || strings.HasPrefix(segment, "%2E"):
			segment = segment[3:]
		default:
			return 0
		}
	}
	if segment != "" {
		return 0
	}
	return dots
}
