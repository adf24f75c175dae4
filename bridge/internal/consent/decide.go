package consent

// A Decider is who or what settles a call.
type Decider int

// The deciders.
const (
	ByPolicy        Decider = iota // it needs no approval
	ByEarlierAnswer                // the one that was given while its program was paused
	ByGrant
	ByAllowance // its program's
	ByClient
	ByReviewer
	ByUser
	ByLaterAnswer // its program pauses
	ByDirectCall  // it is refused, as only a call of the model's own can be approved
	ByNobody      // it is denied
)

// Facts are all that [WhoDecides] goes by.
type Facts struct {
	Asks, ByRule         bool
	Answered             bool
	Granted, Allowed     bool
	InProgram, InExecute bool
	CanPause             bool
	// ToReview says that there is a reviewer who has not seen the call.
	ToReview bool
	// Approver is what the approver has said instead of asking, if anything.
	Approver Answer
}

// WhoDecides has no effects. Where the reviewer or the approver passes a call on, that is
// a new fact, and it is asked again.
func WhoDecides(f Facts) Decider {
	switch {
	case !f.Asks:
		return ByPolicy
	case f.Answered:
		return ByEarlierAnswer
	case f.Granted:
		return ByGrant
	case f.InExecute:
		return ByDirectCall
	case f.ToReview:
		return ByReviewer
	case f.Allowed && !f.ByRule:
		return ByAllowance
	case f.Approver == "":
		return ByUser
	case f.Approver == Unattended && f.CanPause:
		return ByLaterAnswer
	case f.Approver == LeftToClient && f.InProgram:
		return ByDirectCall
	case f.Approver == LeftToClient && !f.ByRule:
		return ByClient
	default:
		return ByNobody
	}
}
