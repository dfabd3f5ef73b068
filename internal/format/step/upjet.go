package step

// UpjetHook names the hook that stands for the converters that a provider has registered with upjet. Nobody writes
// its function: the adapter leaves that pair of versions to upjet, and whatever else converts must refuse it.
const UpjetHook = "upjetConverters"
