"""Debian's Chromium without a display, on pages in files. It can reach no host."""

import base64
import contextlib
import pathlib

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
         "--disable-background-networking", "--disable-component-update",
         "--disable-smooth-scrolling", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND"]
SHOWN = "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def command(self, name, **parameters):
        return self.driver.execute_cdp_cmd(name, parameters)

    def open(self, path, width=1100, height=900, theme="light", scripts=True):
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=height,
                     deviceScaleFactor=1, mobile=width < 600)
        self.command("Emulation.setEmulatedMedia",
                     features=[{"name": "prefers-color-scheme", "value": theme}])
        self.command("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.driver.get(pathlib.Path(path).resolve().as_uri())
        if scripts:  # The timeline is drawn in the first frame.
            self.driver.execute_async_script(
                "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        """The first that is shown, and has the text."""
        element = self.run(f"return {SHOWN}.find(e => e.textContent.includes(arguments[1]))",
                           selector, text)
        assert element, f"no {selector} with '{text}' is shown"
        return element

    def texts(self, selector):
        """Of those that are shown."""
        return self.run(f"return {SHOWN}.map(e => e.innerText.trim())", selector)

    def click(self, selector, text=""):
        self.find(selector, text).click()

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def save(self, path, command, **parameters):
        pathlib.Path(path).write_bytes(
            base64.b64decode(self.command(command, **parameters)["data"]))


@contextlib.contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as driver:
        yield Browser(driver)
