// The definitions and resolved imports that the TypeScript compiler finds in the files on stdin.
const fs = require("fs");
const path = require("path");
const ts = require(process.argv[2]);

const configs = new Map();

function optionsFor(file) {
  const name = ts.findConfigFile(path.dirname(path.resolve(file)), ts.sys.fileExists);
  if (!configs.has(name)) {
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    const options = name && ts.getParsedCommandLineOfConfigFile(name, {}, host)?.options;
    configs.set(name, { moduleResolution: ts.ModuleResolutionKind.Bundler, ...options });
  }
  return configs.get(name);
}

function isDefinition(node) {
  if (ts.isVariableDeclaration(node)) {
    const value = node.initializer;
    return value && (ts.isArrowFunction(value) || ts.isFunctionExpression(value));
  }
  if (ts.isMethodDeclaration(node) || ts.isAccessor(node)) return ts.isClassLike(node.parent);
  return (
    ts.isFunctionDeclaration(node) ||
    ts.isClassDeclaration(node) ||
    ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) ||
    ts.isEnumDeclaration(node)
  );
}

function describe(file) {
  const text = fs.readFileSync(file, "utf8");
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  const line = (offset) => source.getLineAndCharacterOfPosition(offset).line + 1;
  const definitions = [];
  (function visit(node) {
    if (node.name && isDefinition(node)) {
      definitions.push([node.name.getText(), line(node.getStart()), line(node.end)]);
    }
    ts.forEachChild(node, visit);
  })(source);
  const imports = ts
    .preProcessFile(text, true, true)
    .importedFiles.map(({ fileName }) =>
      ts.resolveModuleName(fileName, path.resolve(file), optionsFor(file), ts.sys).resolvedModule)
    .filter((found) => found && !found.isExternalLibraryImport)
    .map((found) => path.relative(".", found.resolvedFileName));
  return { definitions, imports };
}

const files = JSON.parse(fs.readFileSync(0, "utf8"));
console.log(JSON.stringify(Object.fromEntries(files.map((file) => [file, describe(file)]))));
