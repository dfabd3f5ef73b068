package immutable

import (
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
)

// FromDescriptions lists the leaves under forProvider whose description says,
// without a condition, that a change replaces the resource. Descriptions can be
// wrong or silent, so this is a guess, and it misses a field where it is in doubt.
func FromDescriptions(version *apiextensionsv1.CustomResourceDefinitionVersion) ([]string, error) {
	root, err := schema.FromVersion(version)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, leaf := range immutability.Leaves(root.At(immutability.ForProvider)) {
		name := leaf.Path[len(leaf.Path)-1].Name
		isValue := leaf.Schema != nil && (leaf.Schema.Element().IsScalar() || schema.IsSecretReference(name))
		if isValue && saysReplaced(name, leaf.Schema.Props.Description) {
			paths = append(paths, leaf.Path.String())
		}
	}
	return paths, nil
}

const (
	replaces = `(?:will )?(?:` +
		`(?:creates?|forces?|requires?) (?:the creation of )?(?:an? )?new\b` +
		`|(?:forces?|requires?|triggers?) (?:an? |the )?(?:resource )?(?:re-?creation|replacement)\b` +
		`|(?:re-?creates?|replaces?) (?:the|this) resource\b` +
		`|(?:causes?|forces?) (?:the|this) \w+ to be (?:destroyed and )?(?:re-?created|replaced)\b)`
	thisField = `(?:it|(?:this|these)(?: (?:value|field|argument|attribute|parameter|property|setting|option)s?)?)`
)

var (
	sentenceEnd = regexp.MustCompile(`\.(?: |$)`)
	// The first group is the name by which the sentence calls the field, if any.
	statement = regexp.MustCompile(`^(?:changing|modifying|updating|changes to) ` +
		`(?:` + thisField + `|(?:the )?(\w+)) ` + replaces + `(.*)`)
	// A label is a whole sentence, or the last thing in a parenthesis.
	label = regexp.MustCompile(`^immutable$|^forces replacement(?: (?:if|when) (?:changed|modified))?$` +
		`|(?:^|\((?:[^()]*, )?)forces (?:a )?new resources?(?:\)|$)`)
	condition = regexp.MustCompile(
		`\b(?:if|when|whenever|unless|only|except|but|for|where|while|once|after|until|depending)\b`)
)

func saysReplaced(name, description string) bool {
	text := strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(description, "`", "")), " "))
	return slices.ContainsFunc(sentenceEnd.Split(text, -1), func(sentence string) bool {
		if match := statement.FindStringSubmatch(sentence); match != nil {
			subject, rest := strings.ReplaceAll(match[1], "_", ""), match[2]
			return (subject == "" || strings.EqualFold(subject, name)) && !condition.MatchString(rest)
		}
		return label.MatchString(sentence)
	})
}
