package toolchain

import "testing"

const (
	cmakeLists   = "project(a C)\nenable_testing()\n"
	cmakeStart   = inBuildFolder + "cmake -S . -B .glider-build"
	cmakeBuild   = " && cmake --build .glider-build --parallel 4 && ctest --test-dir .glider-build"
	ctestFlags   = " --output-on-failure --no-tests=error"
	ctest        = cmakeStart + cmakeBuild + ctestFlags
	reported     = builtReport + " => " + builtReport
	demoMakefile = "test:\n\t$(CC) -o demo demo.c && ./demo\n"
	xunit        = `<PackageReference Include="xunit" />`
)

func TestLanguages(t *testing.T) {
	testDetect(t, detections{
		"cmake outranks a demo": {files{"CMakeLists.txt": cmakeLists, "Makefile": demoMakefile}, []string{"CMake", ctest}},
		"cmake with an ignored folder": {
			files{"CMakeLists.txt": cmakeLists, ".gitignore": "*.o\n/build/\n"},
			[]string{"CMake", "cmake -S . -B build && cmake --build build --parallel 4 && ctest --test-dir build" + ctestFlags},
		},
		"cmake without tests": {
			files{"CMakeLists.txt": "project(a)\n# enable_testing()\n", "Makefile": demoMakefile}, []string{"Make", "make test"},
		},
		"cmake with its tests switched off": {
			files{"CMakeLists.txt": "PROJECT(a)\nINCLUDE(CTest)\noption(A_BUILD_TESTS \"\" OFF)\noption(A_CUDA_TEST \"\" OFF)\n" +
				"option(NO_TESTS \"\" OFF)\noption(A_TEST \"\" ON)\n"},
			[]string{"CMake", cmakeStart + " -DA_BUILD_TESTS=ON" + cmakeBuild + ctestFlags},
		},
		"cmake enables tests further down": {
			files{"CMakeLists.txt": "project(a)", "tests/CMakeLists.txt": "enable_testing()"},
			[]string{"CMake", cmakeStart + cmakeBuild + "/tests" + ctestFlags},
		},
		"meson": {
			files{
				"meson.build": "project('a', 'c')", "tests/meson.build": "test('a', a)",
				"meson_options.txt": "option('tests',\n type: 'feature', value: 'disabled')\noption('docs', value: false)",
			},
			[]string{"Meson", "meson setup .glider-build -Dtests=enabled && meson test -C .glider-build --print-errorlogs" +
				" => .glider-build/meson-logs/testlog.junit.xml"},
		},
		"rake": {
			files{"Gemfile": `gem "rake"`, "Rakefile": "Rake::TestTask.new(:test) do |t|\n", "test/test_a.rb": ""},
			[]string{"Ruby", bundleLock + bundleInstall, "bundle exec rake test TESTOPTS=-v"},
		},
		"rake with no bundle": {
			files{"Rakefile": "Minitest::TestTask.create\n", "test/a_test.rb": ""}, []string{"Ruby", "rake test TESTOPTS=-v"},
		},
		"rspec": {
			files{"Gemfile": `gem "rspec"`, "Gemfile.lock": "", "spec/a_spec.rb": ""}, []string{"Ruby", bundleInstall, "bundle exec rspec"},
		},
		"rails": {
			files{"Gemfile": "", "Gemfile.lock": "", "bin/rails": "", "config/application.rb": "", "test/models/a_test.rb": ""},
			[]string{"Ruby", bundleInstall, "bundle exec rails test --verbose"},
		},
		"a Gemfile for a site": {files{"Gemfile": `gem "jekyll"`}, nil},
		"phpunit": {
			files{"composer.json": `{"require-dev": {"phpunit/phpunit": "^9"}}`, "composer.lock": "", "phpunit.xml.dist": ""},
			[]string{"PHP", "composer install --no-interaction", inBuildFolder + "vendor/bin/phpunit --log-junit " + reported},
		},
		"composer's script": {
			files{"composer.json": `{"scripts": {"test": ["tester"]}}`},
			[]string{"PHP", "composer install --no-interaction && rm -f composer.lock", "composer test"},
		},
		"elixir umbrella": {
			files{
				"mix.exs": `apps_path: "apps"`, ".gitignore": "/_build/\n",
				"apps/a/mix.exs": `{:jason, "~> 1.0"}`, "apps/a/test/a_test.exs": "",
			},
			[]string{"Elixir", "mix deps.get --only test", "mix test"},
		},
		"dotnet solution": {
			files{"A.sln": `"T", "src\T\T.csproj"`, "B.sln": "", "src/T/T.csproj": xunit, ".gitignore": "[Oo]bj/\n"},
			[]string{".NET", "dotnet test ./A.sln --disable-build-servers"},
		},
		"dotnet with nothing ignored": {
			files{"tests/T/T.csproj": xunit, "src/A/A.csproj": ""},
			[]string{".NET", inBuildFolder + "dotnet test ./tests/T/T.csproj --disable-build-servers --artifacts-path .glider-build"},
		},
		"bun's script": {
			files{"package.json": tested, "bun.lockb": ""}, []string{"Node (Bun)", "bun install --frozen-lockfile", "bun run test"},
		},
		"bun's runner": {
			files{"package.json": `{"packageManager": "bun@1.2.0"}`, "a.test.ts": ""},
			[]string{"Node (Bun)", "bun install --no-save", inBuildFolder + "bun test --reporter=junit --reporter-outfile=" + reported},
		},
		"deno": {
			files{"deno.jsonc": "{\n// \"test\": \"old\"\n}", "deno.lock": "", "a_test.ts": ""},
			[]string{"Deno", "deno install --frozen", inBuildFolder + "deno test --allow-all --junit-path=" + reported},
		},
		"deno's task": {
			files{"deno.json": `{"tasks": {"test": "deno lint && deno test"}}`},
			[]string{"Deno", "deno install --no-lock", "trap 'rm -f deno.lock' EXIT; deno task test"},
		},
		"conda": {
			files{"environment.yml": "dependencies:\n  - pytest\n", "requirements.txt": "", "test_a.py": ""},
			[]string{
				"Python (conda)",
				"mamba env create --quiet --yes --prefix ./.venv --file environment.yml && echo '*' > .venv/.gitignore",
				inCondaEnvironment + "python -m pytest --junitxml=.venv/junit.xml => .venv/junit.xml",
			},
		},
		"a pinned manager that is not installed": {
			files{"package.json": `{"packageManager": "yarn@4.5.0", "scripts": {"test": "x"}}`, "yarn.lock": ""},
			[]string{
				"Node (Yarn)",
				"mkdir -p node_modules/.bin && corepack enable --install-directory node_modules/.bin yarn && " +
					"corepack yarn install --immutable",
				"corepack yarn test",
			},
		},
	})
}
