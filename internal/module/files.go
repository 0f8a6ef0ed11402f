package module

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-config-inspect/tfconfig"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	cloudv2beta1 "sealift.dev/sealift/api/cloudresources/v2beta1"
)

// largestFile bounds what one entry of an archive may unpack to.
const largestFile = 1 << 30

// Unpack writes an archive's files into a folder and nowhere else, and returns that of the Ref's module.
func Unpack(archive []byte, ref Ref, dir string) (string, error) {
	source, err := ParseSource(ref.Source)
	if err := errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	for entries := tar.NewReader(unzipped); err == nil; {
		err = unpackNext(entries, root)
	}
	if !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("unpacking %s: %w", ref.Source, err)
	}
	if _, err := root.Stat(cmp.Or(source.Folder, ".")); err != nil {
		return "", fmt.Errorf("%s has no folder %s at %s", source.URL.String(), source.Folder, ref.Revision)
	}
	return filepath.Join(dir, source.Folder), nil
}

func unpackNext(entries *tar.Reader, root *os.Root) error {
	entry, err := entries.Next()
	if err != nil {
		return err
	}
	switch entry.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(entry.Name, 0o700)
	case tar.TypeSymlink:
		return root.Symlink(entry.Linkname, entry.Name)
	case tar.TypeReg:
		if entry.Size > largestFile {
			return fmt.Errorf("%s is larger than %d GiB", entry.Name, largestFile>>30)
		}
		content, err := io.ReadAll(entries)
		return cmp.Or(err, root.WriteFile(entry.Name, content, entry.FileInfo().Mode().Perm()&0o700))
	}
	return nil
}

// Inspect reads the variables and outputs of the module in a folder.
func Inspect(dir string) (info cloudv2beta1.RevisionInfo, err error) {
	if !tfconfig.IsModuleDir(dir) {
		return info, errors.New("it holds no .tf files; a module below the top is named as SOURCE//FOLDER")
	}
	declared, problems := tfconfig.LoadModule(dir)
	for _, problem := range problems {
		if problem.Severity == tfconfig.DiagError && problem.Pos != nil {
			return info, fmt.Errorf("%s:%d: %s: %s", filepath.Base(problem.Pos.Filename), problem.Pos.Line, problem.Summary, problem.Detail)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Variables)) {
		v := declared.Variables[name]
		input := cloudv2beta1.InputDefinition{Name: name, Type: v.Type, Description: v.Description, Required: v.Required, Sensitive: v.Sensitive}
		// A sensitive default stays in the module, which still applies it.
		if raw, err := json.Marshal(v.Default); err == nil && v.Default != nil && !v.Sensitive {
			input.Default = &apiextensionsv1.JSON{Raw: raw}
		}
		info.Variables = append(info.Variables, input)
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Outputs)) {
		info.Outputs = append(info.Outputs, cloudv2beta1.Output{Name: name, Description: declared.Outputs[name].Description, Sensitive: declared.Outputs[name].Sensitive})
	}
	return info, problems.Err()
}

// Downloads reports whether initialising the module in a folder may fetch a provider.
func Downloads(dir string) bool {
	declared, _ := tfconfig.LoadModule(dir) // Terraform itself says what is wrong with it.
	delete(declared.RequiredProviders, "terraform")
	return len(declared.RequiredProviders)+len(declared.ModuleCalls) > 0
}

// Inspect fetches one revision, and reads it.
func (f Fetcher) Inspect(ctx context.Context, ref Ref, c Credential) (info cloudv2beta1.RevisionInfo, err error) {
	if ref, err = f.Resolve(ctx, ref, c); err != nil {
		return info, err
	}
	archive, err := f.Archive(ctx, ref, c)
	if err != nil {
		return info, err
	}
	scratch, err := os.MkdirTemp(f.Cache, "inspect-")
	if err != nil {
		return info, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	dir, err := Unpack(archive, ref, scratch)
	if err == nil {
		info, err = Inspect(dir)
	}
	info.Source, info.Revision = ref.Source, ref.Revision
	return info, err
}
