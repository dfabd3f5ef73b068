package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/convgen/convgen/internal/file/document"
)

const (
	timeLimit = time.Minute
	// mostResources bounds the entries of all kustomizations in a build, whose time grows with their square.
	mostResources = 3000
)

var (
	errTimeLimit = fmt.Errorf("it takes more than %v", timeLimit)
	errTooLarge  = fmt.Errorf("it lists more than %d resources", mostResources)
)

// builder is the file system of one run of kustomize: the disk with some new texts, and each kustomization prepared.
type builder struct {
	// FileSystem stays nil, since kustomize needs the rest of it only to write and to clone.
	filesys.FileSystem
	index *Index
	root  *overlay
	texts Texts
	// trace is set if the objects are to say where they come from, and which patches take them.
	trace *trace
	// lenient says that a patch without a target may name an object that is left out.
	lenient bool

	// folder is the root's, and overlays are all that it has read.
	folder    string
	overlays  []*overlay
	resources int
	// isOpen says that resources are left out: remote ones, charts and what plugins generate.
	isOpen, hasSchema bool
	// fault is kept, since kustomize takes any error for a missing kustomization.
	fault   error
	expired atomic.Bool
}

// turn lets one build run at a time, since kustomize has global state.
var turn struct {
	sync.Mutex
	// isBusy outlasts the lock while a build that is past its time limit goes on.
	isBusy atomic.Bool
}

// build returns the objects as JSON.
func (b *builder) build() ([]string, error) {
	switch b.folder = b.root.folder; {
	case b.folder != "":
	case b.root.settings == nil || b.root.open:
		return nil, errors.New("its path is not one folder of this repository")
	case b.root.settings.part == inTemplate:
		return nil, errors.New("it is a template")
	default:
		b.folder = b.root.resources[0]
	}
	turn.Lock()
	defer turn.Unlock()
	if turn.isBusy.Swap(true) {
		return nil, errors.New("kustomize is still at work on another overlay")
	}
	type result struct {
		objects []string
		err     error
	}
	done := make(chan result, 1)
	go func() {
		objects, err := b.run()
		if b.hasSchema {
			openapi.ResetOpenAPI()
		}
		turn.isBusy.Store(false)
		done <- result{objects, err}
	}()
	select {
	case r := <-done:
		return r.objects, r.err
	case <-time.After(timeLimit):
		b.expired.Store(true)
		return nil, errTimeLimit
	}
}

func (b *builder) run() (objects []string, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			objects, err = nil, fmt.Errorf("%v", failure)
		}
	}()
	options := krusty.MakeDefaultOptions() // without plugins and Helm
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(b, b.folder)
	if err != nil {
		return nil, briefly(cmp.Or(b.fault, err))
	}
	for _, object := range built.Resources() {
		text, err := object.MarshalJSON()
		if err != nil {
			return nil, briefly(err)
		}
		objects = append(objects, string(text))
	}
	return objects, nil
}

// briefly leaves out the folders that kustomize has gone through on the way to an error, and the text of a patch.
func briefly(err error) error {
	text, _, _ := strings.Cut(err.Error(), " from [patch: ")
	if strings.HasSuffix(text, "file is not directory") { // it tries a file that it cannot read as a folder
		text, _, _ = strings.Cut(text, "': must build at directory")
	}
	if at := max(strings.LastIndex(text, "': "), strings.LastIndex(text, "`: ")); at >= 0 {
		text = text[at+len("': "):]
	}
	text, _, _ = strings.Cut(text, "\n")
	return errors.New(strings.ReplaceAll(text, document.RealPath(".")+string(filepath.Separator), ""))
}

func (b *builder) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	path = document.RealPath(path)
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", "", err
	case info.IsDir():
		return filesys.ConfirmedDir(path), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
}

func (b *builder) ReadFile(path string) (content []byte, err error) {
	folder, name := filepath.Dir(path), filepath.Base(path)
	isGenerated := name == FileNames[0] && b.root.folder == "" && folder == b.folder && fileIn(folder) == ""
	if !isGenerated {
		if content, err = b.read(path); err != nil {
			return nil, err
		}
	}
	switch {
	case slices.Contains(FileNames, name):
		content, err = b.prepare(folder, content, isGenerated)
	case b.trace != nil:
		content, err = b.trace.withSources(document.RealPath(path), content)
	}
	b.fault = cmp.Or(b.fault, err)
	return content, err
}

func (b *builder) read(path string) ([]byte, error) {
	if b.expired.Load() {
		return nil, errTimeLimit
	}
	// A base in another repository has its own files.
	file, folder := document.RealPath(path), b.folder
	for _, above := range FoldersAbove(path) {
		if b.index.byFolder[above] != nil {
			folder = above
			break
		}
	}
	if err := checkReadable(file, folder); err != nil {
		return nil, err
	}
	return b.texts.read(file)
}
