/** As in base.css, for text that a canvas draws or measures. */
export const FONT_FAMILY = '-apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif';
