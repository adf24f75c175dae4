package scope

import (
	"math"
	"slices"
)

// never is the clock at which a function that nothing calls is reached.
const never = math.MaxInt

// settle decides where the scope's variables live.
func (s *Scope) settle() {
	s.findDeadZones()
	f := s.function
	inFrame := f.cuts > s.cutsBefore || s == f.Parameters && f.Resumable
	for _, v := range s.Variables {
		if inFrame && v.Slot < 0 {
			v.Slot = f.Slots
			f.Slots++
		}
		if inFrame && v.writtenInTry {
			put(&f.SlotsOfTries, v.Slot, true)
		}
		v.ByValue = v.Captured && (inFrame || s.inLoop)
		if v.ByValue {
			for _, closure := range v.capturers {
				if n := len(closure.ByValue); n == 0 || closure.ByValue[n-1] != v {
					closure.ByValue = append(closure.ByValue, v)
				}
			}
		}
		switch {
		case v.CanBeDead:
			v.Boxed = "it can be reached before it is initialized"
		case v.writtenInClosure:
			v.Boxed = "a closure writes it"
		case v.writtenInTry && !inFrame:
			v.Boxed = "a try block writes it"
		case v.ByValue && (v.written || v.capturedEarly):
			v.Boxed = "it can change after a closure has taken it"
		}
	}
}

// findDeadZones marks the variables that a hoisted function can reach before
// they are initialized. Such a function can run from the moment that other code
// first names it, or names a function that leads to it.
func (s *Scope) findDeadZones() {
	var functions []*Variable
	for _, v := range s.Variables {
		if len(v.reaches) > 0 {
			functions = append(functions, v)
		}
	}
	slices.SortStableFunc(functions, func(a, b *Variable) int { return a.reachedAt - b.reachedAt })
	for _, f := range functions {
		s.reach(f, f.reachedAt)
	}
}

func (s *Scope) reach(f *Variable, clock int) {
	targets := f.reaches
	f.reaches, f.reachedAt = nil, min(f.reachedAt, clock)
	for _, v := range targets {
		if v.Kind == Let || v.Kind == Const {
			v.CanBeDead = v.CanBeDead || clock < v.readyAt || s.isSwitch
		} else {
			s.reach(v, clock)
		}
	}
}
