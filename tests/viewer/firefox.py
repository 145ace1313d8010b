import contextlib
import shutil

from marionette_driver.marionette import Marionette


@contextlib.contextmanager
def start_firefox(folder):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    client = Marionette(
        bin=program, headless=True, port=0, workspace=str(folder), gecko_log=str(folder / "log")
    )
    try:
        client.start_session()
        client.set_window_rect(width=1400, height=900)
        yield client
    finally:
        client.cleanup()
