// Package program runs one program for a host: it finds it a slot, gives it a world,
// keeps its values, its files and its log, and has the journal record how it ended. It
// also pauses, resumes and replays one. It knows nothing of tools or permissions: each
// call is its [Host]'s to make.
//
// A [Runner] is what all programs share, a [Session] what those of one conversation do,
// a [Run] one program, and a [Call] one that a program has made.
package program
