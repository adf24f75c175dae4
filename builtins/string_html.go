package builtins

import "github.com/codemode/codemode/internal/js"

// htmlMethods returns the methods of Annex B that wrap a string in a tag.
func htmlMethods() (rows []js.Row) {
	for _, m := range []struct{ name, tag, attribute string }{
		{"anchor", "a", "name"}, {"big", "big", ""}, {"blink", "blink", ""}, {"bold", "b", ""}, {"fixed", "tt", ""},
		{"fontcolor", "font", "color"}, {"fontsize", "font", "size"}, {"italics", "i", ""}, {"link", "a", "href"},
		{"small", "small", ""}, {"strike", "strike", ""}, {"sub", "sub", ""}, {"sup", "sup", ""},
	} {
		rows = append(rows, stringMethod(js.Key(m.name), min(len(m.attribute), 1), func(r *js.Run, s *js.String, args js.Args) js.Value {
			b := r.NewBuilder(s.Len())
			b.Add("<" + m.tag)
			if m.attribute != "" {
				b.Add(" " + m.attribute + `="`)
				b.AddValue(stringReplacer(true)(r, r.ToString(args.At(0)), js.Args{r.Shared(`"`), r.Shared("&quot;")}))
				b.Byte('"')
			}
			b.Byte('>')
			b.Add(s.Text())
			b.Add("</" + m.tag + ">")
			return b.Done()
		}))
	}
	return rows
}
