package scope

import (
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// hidden declares a variable that generated code sets before anything can read it.
func (a *analyzer) hidden(name string) *Variable {
	v := a.scope.add(unistring.String(name), Hidden)
	v.state = pending
	return v
}

func privateName(id *ast.PrivateIdentifier) unistring.String {
	return unistring.NewFromString("#" + id.Name.String())
}

// object gives a literal that has methods a scope for their home object.
func (a *analyzer) object(n *ast.ObjectLiteral) {
	var class *Class
	for _, property := range n.Value {
		keyed, ok := property.(*ast.PropertyKeyed)
		if !ok || keyed.Kind == ast.PropertyKindValue {
			a.node(property)
			continue
		}
		if class == nil {
			class = &Class{Scope: a.enter()}
			class.Home = a.hidden("%home")
		}
		a.node(keyed.Key)
		a.plainFunction(&Function{home: class.Home}, keyed.Value.(*ast.FunctionLiteral))
	}
	if class != nil {
		a.leave(nil)
		if class.Home.Used {
			put(&a.Classes, ast.Node(n), class)
		}
	}
}

func (a *analyzer) class(n *ast.ClassLiteral) {
	class := &Class{Scope: a.enter()}
	put(&a.Classes, ast.Node(n), class)
	if n.Name != nil {
		class.Name = a.scope.add(n.Name.Name, Const)
		class.Name.Declared = n.Name
	}
	class.Home, class.StaticHome = a.hidden("%home"), a.hidden("%class")
	if n.SuperClass != nil {
		a.node(n.SuperClass)
	}
	a.classKeys(n, class)
	if class.Name != nil {
		class.Name.state = pending
	}
	needsFields := false
	for _, element := range n.Body {
		needsFields = a.classElement(n, class, element) || needsFields
	}
	if needsFields {
		class.Fields = &Function{home: class.Home}
		a.within(class.Fields, nil, func() { a.instanceFields(n, class) })
	}
	a.leave(nil)
}

// ElementKey returns the key of a class's element, which a static block lacks.
func ElementKey(element ast.ClassElement) (key ast.Expression, static bool) {
	switch e := element.(type) {
	case *ast.MethodDefinition:
		return e.Key, e.Static
	case *ast.FieldDefinition:
		return e.Key, e.Static
	}
	return nil, true
}

// classKeys declares the #names, and then walks the keys, which may use them.
func (a *analyzer) classKeys(n *ast.ClassLiteral, class *Class) {
	for _, element := range n.Body {
		key, _ := ElementKey(element)
		if id, ok := key.(*ast.PrivateIdentifier); ok && a.scope.Find(privateName(id)) == nil {
			a.scope.add(privateName(id), Hidden).state = ready
		}
	}
	for i, element := range n.Body {
		if key, _ := ElementKey(element); key != nil {
			a.node(key)
		}
		if field, ok := element.(*ast.FieldDefinition); ok && field.Computed {
			if class.Keys == nil {
				class.Keys = map[*ast.FieldDefinition]*Variable{}
			}
			class.Keys[field] = a.hidden("%key" + strconv.Itoa(i))
			class.Keys[field].Used = true
		}
	}
}

// IsConstructor reports whether a method is its class's constructor.
func IsConstructor(method *ast.MethodDefinition) bool {
	key, ok := method.Key.(*ast.StringLiteral)
	return ok && key.Value == "constructor" && !method.Static && !method.Computed
}

// classElement walks a method or a static initializer. It reports whether the
// element is one that each instance must be given.
func (a *analyzer) classElement(n *ast.ClassLiteral, class *Class, element ast.ClassElement) bool {
	key, static := ElementKey(element)
	f := &Function{Node: element, home: class.Home}
	if static {
		f.home = class.StaticHome
	}
	switch e := element.(type) {
	case *ast.MethodDefinition:
		f.Derived = n.SuperClass != nil && IsConstructor(e)
		a.plainFunction(f, e.Body)
		_, private := key.(*ast.PrivateIdentifier)
		return private && !static
	case *ast.ClassStaticBlock:
		a.within(f, nil, func() { a.body(e.Block.List) })
	case *ast.FieldDefinition:
		if static {
			a.within(f, nil, func() { a.field(class, e) })
		}
	}
	return !static
}

func (a *analyzer) instanceFields(n *ast.ClassLiteral, class *Class) {
	a.touch(a.this(), false)
	for _, element := range n.Body {
		key, static := ElementKey(element)
		if field, ok := element.(*ast.FieldDefinition); ok && !static {
			a.field(class, field)
		} else if id, ok := key.(*ast.PrivateIdentifier); ok && !static {
			a.node(id)
		}
	}
}

func (a *analyzer) field(class *Class, field *ast.FieldDefinition) {
	a.touch(a.this(), false)
	if field.Computed {
		a.touch(class.Keys[field], false)
	} else {
		a.node(field.Key)
	}
	if field.Initializer != nil {
		a.node(field.Initializer)
	}
}
