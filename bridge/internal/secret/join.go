package secret

import "slices"

// Join returns a masker that hides all that both do.
func Join(a, b *Masker) *Masker { return &Masker{secrets: slices.Concat(a.secrets, b.secrets)} }
