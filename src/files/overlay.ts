import { getOwn, isObject, type JsonObject, type Path } from "../common";
import type { Traced } from "./problem";

/** The hosted runtime cannot tell these from a key that was left out. */
function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) ? Object.keys(value).length === 0 : value === "" || value === 0;
}

function withoutEmpty(json: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(json).filter(([, value]) => !isEmpty(value)));
}

/** A worker or a station with its front matter laid over it. Both are normalised, and each field keeps its origin. */
export function overlay(root: Traced<JsonObject>, frontMatter: Traced<JsonObject>): Traced<JsonObject> {
  const { name: _folderNamesIt, ...upper } = withoutEmpty(frontMatter.value);
  const value = { ...root.value, ...upper };
  const upperLimits = isObject(upper.limits) ? withoutEmpty(upper.limits) : undefined;
  if (upperLimits && isObject(root.value.limits)) value.limits = { ...root.value.limits, ...upperLimits };
  const [rootWords, upperWords] = [root.value.stopWords, upper.stopWords];
  const allWords = Array.isArray(rootWords) && Array.isArray(upperWords) && [...new Set([...rootWords, ...upperWords])];
  if (allWords) value.stopWords = allWords;

  function locate(path: Path) {
    const [key, inner] = path;
    if (key === "stopWords" && typeof inner === "number" && allWords) {
      const index = upperWords.indexOf(allWords[inner]);
      return index < 0 ? root.locate(path) : frontMatter.locate([key, index]);
    }
    const isUpper =
      key === "limits" && upperLimits && inner !== undefined
        ? getOwn(upperLimits, String(inner)) !== undefined
        : key !== undefined && Object.hasOwn(upper, key);
    return (isUpper ? frontMatter : root).locate(path);
  }
  return { value, locate };
}
