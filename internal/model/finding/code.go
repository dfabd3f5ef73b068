package finding

import "github.com/convgen/convgen/internal/crossplane/observed"

// Code names a sort of finding for ever. docs/findings.md explains each.
type Code struct{ name string }

// MarshalText returns the code as users write it.
func (c Code) MarshalText() ([]byte, error) { return []byte(c.name), nil }

func (c Code) String() string { return c.name }

// ForDifference returns the code of a difference from the live object.
func ForDifference(d observed.Difference) Code {
	if d.Verdict() == observed.CannotTell {
		return MayDifferFromLive
	}
	return DiffersFromLive
}

// The codes, grouped as in the manual.
var (
	NeedsHook           = Code{"needs-hook"}
	RulesUnknown        = Code{"rules-unknown"}
	ConfigUnused        = Code{"config-unused"}
	NoWebhook           = Code{"no-webhook"}
	NoCABundle          = Code{"no-ca-bundle"}
	CompositeType       = Code{"composite-type"}
	ClaimUnbound        = Code{"claim-unbound"}
	NotConvertible      = Code{"not-convertible"}
	UnknownKind         = Code{"unknown-kind"}
	UnknownVersion      = Code{"unknown-version"}
	UnknownField        = Code{"unknown-field"}
	InvalidValue        = Code{"invalid-value"}
	ValueLost           = Code{"value-lost"}
	PossibleLoss        = Code{"possible-loss"}
	DiffersFromLive     = Code{"differs-from-live"}
	MayDifferFromLive   = Code{"may-differ-from-live"}
	LiveUnchecked       = Code{"live-unchecked"}
	NoExternalName      = Code{"no-external-name"}
	UnsupportedPolicies = Code{"unsupported-policies"}
	UnclearPolicy       = Code{"unclear-policy"}
	NothingToDo         = Code{"nothing-to-do"}
	ObjectRejected      = Code{"object-rejected"}
	NotValidated        = Code{"not-validated"}
	DefaultDiffers      = Code{"default-differs"}

	StorageUnknown       = Code{"storage-unknown"}
	StorageConflict      = Code{"storage-conflict"}
	NotListed            = Code{"not-listed"}
	StoredVersionMissing = Code{"stored-version-missing"}
	PolicyDropped        = Code{"policy-dropped"}
	BadManagedFields     = Code{"bad-managed-fields"}
	AnnotationOwned      = Code{"annotation-owned"}
	MixedManagers        = Code{"mixed-managers"}
	ValueLingers         = Code{"value-lingers"}
	WriteFailed          = Code{"write-failed"}
	StillStored          = Code{"still-stored"}
	RetiredManager       = Code{"retired-manager"}
	RetiredOwner         = Code{"retired-owner"}
	RetiredInComposition = Code{"retired-in-composition"}
	RetiredInAdmission   = Code{"retired-in-admission"}
	RetiredInHelmRelease = Code{"retired-in-helm-release"}
	RetiredInUsage       = Code{"retired-in-usage"}
	RetiredInObject      = Code{"retired-in-object"}
	ValueDiscarded       = Code{"value-discarded"}
	ValuePruned          = Code{"value-pruned"}

	ReleaseSkipped = Code{"release-skipped"}
	ForeignPackage = Code{"foreign-package"}
	InstallPending = Code{"install-pending"}
	OldManifest    = Code{"old-manifest"}
	NotPaused      = Code{"not-paused"}

	Outdated              = Code{"outdated"}
	StatusDropped         = Code{"status-dropped"}
	FieldTakesEffect      = Code{"field-takes-effect"}
	EmptyValue            = Code{"empty-value"}
	ExternalNameDiffers   = Code{"external-name-differs"}
	ExternalNameUnchecked = Code{"external-name-unchecked"}
	PatchChanges          = Code{"patch-changes"}
	PatchSetShared        = Code{"patch-set-shared"}
	PatchClash            = Code{"patch-clash"}
	CompositeStuck        = Code{"composite-stuck"}
	NotEditable           = Code{"not-editable"}
	OldMention            = Code{"old-mention"}
	PossibleMention       = Code{"possible-mention"}
	HeldBack              = Code{"held-back"}
	ProofFailed           = Code{"proof-failed"}
	FolderSkipped         = Code{"folder-skipped"}

	PatchedObject        = Code{"patched-object"}
	AmbiguousObject      = Code{"ambiguous-object"}
	HasOwner             = Code{"has-owner"}
	ObjectBusy           = Code{"object-busy"}
	NoObserveOnly        = Code{"no-observe-only"}
	NameTaken            = Code{"name-taken"}
	CounterpartDiffers   = Code{"counterpart-differs"}
	CopiedFromLive       = Code{"copied-from-live"}
	OrphanIgnored        = Code{"orphan-ignored"}
	ProviderConfigNeeded = Code{"provider-config-needed"}
	SecretNamespace      = Code{"secret-namespace"}
	SecretOwned          = Code{"secret-owned"}
	ReferenceLeftBehind  = Code{"reference-left-behind"}
	ReferenceChanges     = Code{"reference-changes"}
	StillReferenced      = Code{"still-referenced"}
	CompositionAdded     = Code{"composition-added"}
	NotTakenOver         = Code{"not-taken-over"}

	FieldRemoved   = Code{"field-removed"}
	TypeChanged    = Code{"type-changed"}
	NewlyRequired  = Code{"newly-required"}
	EnumNarrowed   = Code{"enum-narrowed"}
	PatternChanged = Code{"pattern-changed"}

	BoundTightened         = Code{"bound-tightened"}
	FormatChanged          = Code{"format-changed"}
	LogicChanged           = Code{"logic-changed"}
	RuleTightened          = Code{"rule-tightened"}
	MayBreak               = Code{"may-break"}
	NullableRemoved        = Code{"nullable-removed"}
	DefaultChanged         = Code{"default-changed"}
	ListTypeChanged        = Code{"list-type-changed"}
	MapTypeChanged         = Code{"map-type-changed"}
	UnknownFieldsPruned    = Code{"unknown-fields-pruned"}
	SubresourceChanged     = Code{"subresource-changed"}
	SelectableFieldRemoved = Code{"selectable-field-removed"}

	CRDRemoved      = Code{"crd-removed"}
	VersionRemoved  = Code{"version-removed"}
	NamesChanged    = Code{"names-changed"}
	UnknownChange   = Code{"unknown-change"}
	AcceptUnused    = Code{"accept-unused"}
	NoEffect        = Code{"no-effect"}
	NullDefaulted   = Code{"null-defaulted"}
	RollbackBlocked = Code{"rollback-blocked"}
	StaleFile       = Code{"stale-file"}
	ImportCycle     = Code{"import-cycle"}
	VersionBetween  = Code{"version-between"}
	OrderUnstamped  = Code{"order-unstamped"}
	PlansDamaged    = Code{"plans-damaged"}
	OrderChanged    = Code{"order-changed"}

	Replacement         = Code{"replacement"}
	PossibleReplacement = Code{"possible-replacement"}
	ImmutableUnknown    = Code{"immutable-unknown"}
	LawBroken           = Code{"law-broken"}
	ObjectUnchecked     = Code{"object-unchecked"}

	RuleStricter    = Code{"rule-stricter"}
	RuleMessageLost = Code{"rule-message-lost"}
	RuleChanged     = Code{"rule-changed"}
	CRDSize         = Code{"crd-size"}
	OldGoType       = Code{"old-go-type"}
	PhaseUnreleased = Code{"phase-unreleased"}
	RemovedInUse    = Code{"removed-in-use"}

	ManualStep    = Code{"manual-step"}
	ConverterKept = Code{"converter-kept"}
)
